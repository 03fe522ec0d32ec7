/// Writes a scene's nodes, with all that they draw and the clips that move them.
#pragma once

#include "assimp/job.hpp"

namespace diorama::model_import {

void writeNodes(Job& job);

}  // namespace diorama::model_import

/// The clips of one model, made to play on another.
#pragma once

#include <vector>

#include "assets/model.hpp"

namespace diorama {

/// The clips of `lender`, with each channel on the node of `model` that has the same name. Nodes that share a
/// name pair up in order. A channel is left out if no node answers to it, or if it changes a material.
std::vector<Clip> borrowClips(const Model& lender, const Model& model);

}  // namespace diorama

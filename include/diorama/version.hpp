/// @file
/// The version of these headers. The build, the programs and the packages all take theirs from here.
#pragma once

// Macros, so that `#if` can read them.
#define DIORAMA_VERSION_MAJOR 1
#define DIORAMA_VERSION_MINOR 1
#define DIORAMA_VERSION_PATCH 0

/// The three numbers as a string literal.
#define DIORAMA_VERSION "1.1.0"

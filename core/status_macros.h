// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// Returns the status from the enclosing function unless it is OK.
#define RETURN_IF_ERROR(expression)                                               \
  do {                                                                            \
    if (::absl::Status status_to_return = (expression); !status_to_return.ok()) { \
      return status_to_return;                                                    \
    }                                                                             \
  } while (false)

// Moves a StatusOr's value into `target`, which may be a declaration, or returns its error.
#define ASSIGN_OR_RETURN(target, expression) \
  TABGEN_ASSIGN_OR_RETURN(TABGEN_JOIN(status_or_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` and `name` are declarations.
#define TABGEN_ASSIGN_OR_RETURN(name, target, expression) \
  auto name = (expression);                               \
  if (!name.ok()) return std::move(name).status();        \
  target = *std::move(name)
// NOLINTEND(bugprone-macro-parentheses)

#define TABGEN_JOIN(a, b) TABGEN_JOIN_EXPANDED(a, b)
#define TABGEN_JOIN_EXPANDED(a, b) a##b

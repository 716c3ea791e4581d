// GoogleTest assertions for absl::Status and absl::StatusOr.
#pragma once

#include <string_view>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include "core/status_macros.h"

namespace tabgen {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Matches a Status or a StatusOr with the given code, whose message contains `text`.
MATCHER_P2(FailsWith, code, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << "whose status is " << status;
  return status.code() == code && status.message().find(text) != std::string_view::npos;
}

}  // namespace tabgen

#define EXPECT_OK(expression) EXPECT_EQ(::tabgen::StatusOf(expression), ::absl::OkStatus())
#define ASSERT_OK(expression) ASSERT_EQ(::tabgen::StatusOf(expression), ::absl::OkStatus())

// Moves a StatusOr's value into `target`, which may be a declaration, or fails the test.
#define ASSERT_OK_AND_ASSIGN(target, expression) \
  TABGEN_ASSERT_OK_AND_ASSIGN(TABGEN_JOIN(status_or_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` and `name` are declarations.
#define TABGEN_ASSERT_OK_AND_ASSIGN(name, target, expression) \
  auto name = (expression);                                   \
  ASSERT_TRUE(name.ok()) << name.status();                    \
  target = *std::move(name)
// NOLINTEND(bugprone-macro-parentheses)

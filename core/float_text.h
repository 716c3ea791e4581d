// Spells a floating-point number that came without a spelling.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <string>

namespace tabgen {

// The shortest text that reads back as `value`, with a decimal point. Only the very large and the
// very small have an exponent instead.
template <std::floating_point T>
std::string FloatText(T value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const bool plain = value == 0 || (std::abs(value) >= 1e-15 && std::abs(value) < 1e21);
  std::array<char, 48> buffer;
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  if (plain && text.find('.') == std::string::npos) text.append(".0");
  return text;
}

}  // namespace tabgen

// What the engine knows of a table: a row is a sequence of symbols, each drawn for some slot.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tabgen {

// Stands for a token that the pretrained model lacks: Tabby's <EOC>.
inline constexpr int32_t kNewToken = -1;

// One symbol of a slot's alphabet.
struct Symbol {
  // How often it occurs.
  int64_t count = 0;
  // Whether it stands for a span of numbers. Any other symbol may mean something of its own.
  bool is_span = false;
  // Its text in the pretrained model's tokens. Empty without a pretrained model.
  std::vector<int32_t> tokens;
};

// A choice that the model makes, such as one column's value. Experts are routed by slot.
struct Slot {
  std::vector<Symbol> symbols;
  // The first this many symbols are numbers, in rising order.
  int32_t ordered_symbols = 0;
  // The slot's name in the pretrained model's tokens. Empty without a pretrained model.
  std::vector<int32_t> tokens;
  // Its choices are parts of a cell, such as a list's items, and follow all of a row's others.
  bool is_part = false;
};

// One step of a row. It takes one position, or in a text encoding one for each of its tokens.
struct Choice {
  int32_t slot = 0;
  int32_t symbol = 0;
};

// Rows of any lengths. Which slot comes next must follow from the choices before it.
class Sequences {
 public:
  void Add(std::span<const Choice> row) {
    choices_.insert(choices_.end(), row.begin(), row.end());
    ends_.push_back(std::ssize(choices_));
  }

  int64_t size() const { return std::ssize(ends_) - 1; }

  std::span<const Choice> operator[](int64_t row) const {
    return std::span(choices_).subspan(ends_[row], ends_[row + 1] - ends_[row]);
  }

 private:
  std::vector<Choice> choices_;
  std::vector<int64_t> ends_ = {0};
};

}  // namespace tabgen

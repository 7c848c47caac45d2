// Reading a command's text from left to right.
#pragma once

#include "hardware.h"

class Words {
 public:
  explicit Words(const char* text) : at_(text) {}

  bool at_end() const { return !*at_; }
  bool at_word_end() const { return !*at_ || *at_ == ' '; }

  bool take(char character) {
    if (*at_ != character) return false;
    ++at_;
    return true;
  }

  bool take_word(const char* flash_word) {
    const char* text = at_;
    while (const char character = pgm_read_byte(flash_word++)) {
      if (*text++ != character) return false;
    }
    if (*text && *text != ' ') return false;
    at_ = text;
    return true;
  }

  // One to five digits, with or without a minus.
  bool take_number(int32_t& value) {
    const bool negative = take('-');
    uint16_t leading = 0;
    uint8_t digits = 0;
    for (; digits < 4 && at_digit(); ++digits) leading = leading * 10 + (*at_++ - '0');
    value = leading;
    if (at_digit()) value = value * 10 + (*at_++ - '0');
    if (negative) value = -value;
    return digits && !at_digit();
  }

  // Exactly this many numbers, each after a space, and then the end.
  bool take_arguments(int32_t* values, uint8_t count) {
    for (uint8_t n = 0; n < count; ++n) {
      if (!take(' ') || !take_number(values[n])) return false;
    }
    return at_end();
  }

 private:
  bool at_digit() const { return *at_ >= '0' && *at_ <= '9'; }

  const char* at_;
};

inline bool within(int32_t value, int32_t least, int32_t most) { return least <= value && value <= most; }

// Versions and limits. robot/link/protocol.py has the host's copy.
#pragma once

#include <stdint.h>

#define ROBOTD_PROTOCOL "1"
#define ROBOTD_VERSION "0.1.0"

// Must equal board.baud in the machine's config; `robotd flash` sets it from there.
#ifndef ROBOTD_BAUD
#define ROBOTD_BAUD 115200
#endif

constexpr uint8_t MOST_STEPPERS = 6;
constexpr uint8_t MOST_SERVOS = 8;
constexpr uint8_t QUEUE_SLOTS = 32;
constexpr uint8_t LONGEST_TEXT = 200;
constexpr int8_t NO_PIN = -1;

constexpr int32_t LONGEST_MS = 60000;
constexpr int32_t MOST_STEPS = 32767;
constexpr int32_t SHORTEST_PULSE_US = 400;
constexpr int32_t LONGEST_PULSE_US = 2600;

constexpr uint8_t STEP_TICKS_PER_MS = 40;
constexpr uint8_t MOST_STEPS_PER_MS = STEP_TICKS_PER_MS - 1;
// With more steppers in a move, the step timer runs at half its rate, to leave the main loop enough time.
constexpr uint8_t MOST_FAST_STEPPERS = 3;
constexpr uint16_t SILENCE_MS = 750;

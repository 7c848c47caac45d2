// The session with the host: its mode, and its commands, each carried out once.
#pragma once

#include "motion.h"

namespace session {

// After `ready` come the reasons for a halt. reports.cpp has the words for these, in this order.
enum class Mode : uint8_t { setup, ready, stop, button, silence, homing };

struct Session {
  uint16_t id;       // 0 until a host has begun one
  uint8_t sequence;  // of the last command
  Result result;     // of that command
  Mode mode;
};

const Session& get();
// Acts on an undamaged frame's text, and asks for the answer to be sent.
void handle(const char* text);
void halt(Mode reason);

}  // namespace session

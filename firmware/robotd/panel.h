// The lamp, and the start and stop buttons, which connect their pins to ground.
#pragma once

#include "motion.h"

namespace panel {

Result set_up(const int32_t (&lamp_start_stop)[3]);
void forget();
Result set_lamp(int32_t on);

// Call every millisecond.
void tick();
bool stop_pressed();
uint8_t start_presses();

}  // namespace panel

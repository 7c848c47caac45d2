// Servos: their limits, their ramps and their 50 Hz pulses. A servo gets no pulse before its first motion.
#pragma once

#include "motion.h"

namespace servos {

Result set_up(int32_t number, int32_t pin, int32_t min_us, int32_t max_us, int32_t us_per_second);
void forget();
bool exists(int32_t number);
Result check_leg(const Motion& motion, int32_t pulse_us, int32_t ms);

// The motion must stay in place until it has ended.
void start(const Motion& motion);
// Call every millisecond.
void tick();
// True until the last pulse of every motion is out.
bool moving();
// Each servo holds where it is.
void halt();
// Ends all pulses, so that the servos go limp.
void relax();

}  // namespace servos

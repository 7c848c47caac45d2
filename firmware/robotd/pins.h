// Which pins are in use. Pins 0 and 1 are the serial link's.
#pragma once

#include <stdint.h>

namespace pins {

// Claims all of these pins or none. After the first `needed`, any may be NO_PIN.
bool claim(const int32_t* pins, uint8_t count, uint8_t needed);
// Makes every claimed pin an input again, as it is after a reset.
void free_all();

}  // namespace pins

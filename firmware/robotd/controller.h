// The main loop.
#pragma once

namespace controller {

void begin();
// Does what is due, and never waits.
void poll();

}  // namespace controller

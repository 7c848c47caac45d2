// What the board tells the host. A report is written when the UART is free, so it is never stale and never waits.
#pragma once

#include <stdint.h>

namespace reports {

enum Kind : uint8_t { STATE = 1, IDENTITY = 2, LAST_MOVE = 4, DAMAGED = 8 };

void request(Kind kind);
// Call every millisecond: it asks for a report when there is news, or when there has been none for a while.
void tick();
void send_next();

}  // namespace reports

// All that touches registers. The other files are plain C++, which the fuzzer also builds for the host.
#pragma once

#include "sizes.h"

#ifdef __AVR__
#include <avr/pgmspace.h>
#define KEPT_ACROSS_RESET __attribute__((section(".noinit")))
#else
#define PROGMEM
#define PSTR(text) (text)
#define pgm_read_byte(address) (*(address))
#define pgm_read_dword(address) (*(address))
#define KEPT_ACROSS_RESET
#endif

#ifdef __AVR_ATmega2560__
#define ROBOTD_BOARD "mega"
constexpr uint8_t PIN_COUNT = 70;
#elif defined(__AVR_ATmega328P__) || !defined(ARDUINO)
#define ROBOTD_BOARD "uno"
constexpr uint8_t PIN_COUNT = 20;
#else
#error "robotd runs on the Arduino Uno (ATmega328P) and Mega 2560. Choose one of them as the board."
#endif

namespace hardware {

void begin();

// Feeds the watchdog, and sleeps until an interrupt has set `woken`.
void rest();
extern volatile bool woken;

// True once for each millisecond that has passed.
bool take_millisecond();
// Begins a new millisecond now, so that a move need not wait for the clock.
void restart_millisecond();

void drive_pin(uint8_t pin, bool level);
void pull_pin_up(uint8_t pin);
void free_pin(uint8_t pin);
bool read_pin(uint8_t pin);

bool eeprom_ready();
uint8_t read_eeprom(uint8_t address);
void write_eeprom(uint8_t address, uint8_t value);

}  // namespace hardware

namespace uart {

void begin();
bool receive(uint8_t& byte);
// The bytes must stay as they are for as long as `sending` is true.
void send(const char* bytes, uint8_t count);
bool sending();

}  // namespace uart

namespace step_timer {

void begin();
void attach(uint8_t stepper, uint8_t pin);
// Only while no motor is running.
void set_ticks_per_ms(uint8_t ticks);
// Makes exactly `steps` pulses, at the rates that `set_rate` gives: 65536 would be one pulse in every tick.
void start(uint8_t stepper, uint16_t steps, uint16_t rate);
void set_rate(uint8_t stepper, uint16_t rate);
void cancel(uint8_t stepper);
bool running(uint8_t stepper);

}  // namespace step_timer

namespace pulse_timer {

struct Pulse {
  uint8_t pin;
  uint16_t width_us;
};

void begin();
// Starts these pulses together. They must be sorted, shortest first.
void start(const Pulse* pulses, uint8_t count);
bool running();

}  // namespace pulse_timer

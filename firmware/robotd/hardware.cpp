// Pins, the millisecond clock (Timer0), the watchdog and the EEPROM.
#include "hardware.h"

#include <Arduino.h>
#include <avr/eeprom.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <util/atomic.h>

static_assert(F_CPU == 16000000L, "The timers are set for a 16 MHz board.");

namespace {

volatile uint8_t milliseconds_passed;
uint8_t milliseconds_taken;

}  // namespace

ISR(TIMER0_COMPA_vect) {
  ++milliseconds_passed;
  hardware::woken = true;
}

namespace hardware {

volatile bool woken;

void begin() {
  MCUSR = 0;
  wdt_enable(WDTO_250MS);
  // The Arduino core runs Timer0 at 977 Hz. Ramps need exactly 40 step ticks to a clock tick.
  TIMSK0 = 0;
  TCCR0A = _BV(WGM01);
  TCCR0B = _BV(CS01) | _BV(CS00);
  OCR0A = 249;
  TCNT0 = 0;
  TIMSK0 = _BV(OCIE0A);
  uart::begin();
  step_timer::begin();
  pulse_timer::begin();
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_enable();
}

void rest() {
  wdt_reset();
  cli();
  while (!woken) {
    sei();  // takes effect after the next instruction, so no wake-up is missed
    sleep_cpu();
    cli();
  }
  woken = false;
  sei();
}

bool take_millisecond() {
  if (milliseconds_taken == milliseconds_passed) return false;
  ++milliseconds_taken;
  return true;
}

void restart_millisecond() {
  ATOMIC_BLOCK(ATOMIC_FORCEON) {
    TCNT0 = 0;
    TIFR0 = _BV(OCF0A);
    milliseconds_taken = milliseconds_passed;
  }
}

void drive_pin(uint8_t pin, bool level) {
  const uint8_t port = digitalPinToPort(pin), mask = digitalPinToBitMask(pin);
  volatile uint8_t* const output = portOutputRegister(port);
  volatile uint8_t* const mode = portModeRegister(port);
  ATOMIC_BLOCK(ATOMIC_FORCEON) {
    *output = level ? *output | mask : *output & ~mask;  // the level first, so that a driver is never on by accident
    *mode |= mask;
  }
}

void pull_pin_up(uint8_t pin) { pinMode(pin, INPUT_PULLUP); }

void free_pin(uint8_t pin) { pinMode(pin, INPUT); }

bool read_pin(uint8_t pin) { return *portInputRegister(digitalPinToPort(pin)) & digitalPinToBitMask(pin); }

bool eeprom_ready() { return eeprom_is_ready(); }

uint8_t read_eeprom(uint8_t address) { return eeprom_read_byte(reinterpret_cast<const uint8_t*>(address)); }

void write_eeprom(uint8_t address, uint8_t value) { eeprom_update_byte(reinterpret_cast<uint8_t*>(address), value); }

}  // namespace hardware

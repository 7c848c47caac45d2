# Four claws for the 5x5x5: a stepper turns each, and a servo slides it over the layers.
# Nobody has built this machine. It is claws-4x4x4, which is in the style of Solvour and Revenger, with one more stop
# on each slide: the two cubes are about as wide, so the strokes and their times are taken to be alike.
# Every key is described in docs/config.md, and the wiring in docs/wiring.md.
# Pulses, timings and camera corners are starting values: set your own with `robotd tune` before the first solve.
format: 2
name: claws-5x5x5
family: claws
puzzle: 5x5x5

boards:
  arduino:
    type: mega  # with a RAMPS 1.4
    port: auto  # or /dev/ttyUSB0, /dev/serial/by-id/..., COM3
    baud: 115200
    lamp_pin: 9  # the fan output
    start_button_pin: 40  # on AUX-2; buttons connect their pin to ground; leave out those you lack
    stop_button_pin: 42

# On an Uno with a CNC Shield V3, write `type: uno` and `stop_button_pin: A5`, remove the lamp and the start
# button, and use these pins:
#   claw  step  dir  enable  switch  slide
#   R     2     5    8       9       A1
#   L     3     6    8       10      A2
#   F     4     7    8       11      A3
#   B     12    13   8       A0      A4
joints:
  R.wrist:
    positions: endless
    home: 0
    quarter_seconds: 0.076
    half_seconds: 0.108
    stepper:  # the X socket
      step_pin: 54
      dir_pin: 55
      enable_pin: 38
      steps_per_turn: 1600  # full steps times microsteps: 200 x 8
      reversed: false  # true if it turns anticlockwise when told clockwise
      switch: {pin: 3}  # X-MIN; closes at every quarter turn. Without one, remove this line and align by hand
  R.slide:
    positions: [0, 1, 2, 3, 4]  # layers held; 0 is clear of the cube
    home: 2
    load: 1
    stroke_seconds: 0.11
    servo:
      pin: 11
      pulse_us: {0: 1000, 1: 1280, 2: 1560, 3: 1840, 4: 2120}
  L.wrist:
    positions: endless
    home: 0
    quarter_seconds: 0.076
    half_seconds: 0.108
    stepper:  # the Y socket
      step_pin: 60
      dir_pin: 61
      enable_pin: 56
      steps_per_turn: 1600
      reversed: false
      switch: {pin: 2}  # X-MAX
  L.slide:
    positions: [0, 1, 2, 3, 4]
    home: 3  # with R's two, every layer
    load: 1
    stroke_seconds: 0.11
    servo:
      pin: 6
      pulse_us: {0: 1000, 1: 1280, 2: 1560, 3: 1840, 4: 2120}
  F.wrist:
    positions: endless
    home: 0
    quarter_seconds: 0.076
    half_seconds: 0.108
    stepper:  # the Z socket
      step_pin: 46
      dir_pin: 48
      enable_pin: 62
      steps_per_turn: 1600
      reversed: false
      switch: {pin: 14}  # Y-MIN
  F.slide:
    positions: [0, 1, 2, 3, 4]
    home: 2
    load: 0
    stroke_seconds: 0.11
    servo:
      pin: 5
      pulse_us: {0: 1000, 1: 1280, 2: 1560, 3: 1840, 4: 2120}
  B.wrist:
    positions: endless
    home: 0
    quarter_seconds: 0.076
    half_seconds: 0.108
    stepper:  # the E0 socket
      step_pin: 26
      dir_pin: 28
      enable_pin: 24
      steps_per_turn: 1600
      reversed: false
      switch: {pin: 15}  # Y-MAX
  B.slide:
    positions: [0, 1, 2, 3, 4]
    home: 3
    load: 0
    stroke_seconds: 0.11
    servo:
      pin: 4
      pulse_us: {0: 1000, 1: 1280, 2: 1560, 3: 1840, 4: 2120}

cameras:
  top:  # looks down on U
    source: 0  # a number, /dev/v4l/by-path/..., an http:// or rtsp:// URL, or pictures
    width: 640
    height: 480
    exposure: hold  # hold (lock the present value), auto, or a number in the driver's units
    white_balance_kelvin: hold
    # The pixel [x, y] of each corner of the cube in the picture, named by the machine's faces.
    view: {UBL: [160, 72], UBR: [484, 78], UFR: [500, 410], UFL: [142, 404]}

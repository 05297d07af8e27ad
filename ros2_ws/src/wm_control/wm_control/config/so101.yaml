# The SO-101 follower arm. To change a few values, write a file of your own:
#
#   extends: so101
#   limits: {table: -0.02, wrist_camera: false}
#
# Angles are in rad, zero at the middle of the calibrated range. Points are in m from the base's
# origin: x forward, y left, z up.
name: so101
robot: so101
period: 0.02      # s
delay: 1          # periods from a reading to the command made from it
tolerance: 0.02   # rad of RMS error, up to which a prediction is trusted

observations:     # `range` is the mechanical travel; on a real arm the calibration replaces it
  shoulder_pan: {range: [-1.92, 1.92]}
  shoulder_lift: {range: [-1.745, 1.745]}
  elbow_flex: {range: [-1.69, 1.69]}
  wrist_flex: {range: [-1.658, 1.658]}
  wrist_roll: {range: [-2.744, 2.841]}
  gripper: {range: [-0.1745, 1.745], scored: false}

actions:          # `range` is how far you let the joint go
  shoulder_pan_goal: {goal_of: shoulder_pan, range: [-0.8, 0.8]}
  shoulder_lift_goal: {goal_of: shoulder_lift, range: [-1.745, 1.745]}
  elbow_flex_goal: {goal_of: elbow_flex, range: [-1.69, 1.69]}
  wrist_flex_goal: {goal_of: wrist_flex, range: [-1.658, 1.658]}
  wrist_roll_goal: {goal_of: wrist_roll, range: [-0.8, 0.8]}
  gripper_goal: {goal_of: gripper, range: [-0.1745, 1.745], gripper: true}

limits:           # The guard holds every command within these.
  speed: 2.0              # rad/s
  tip_speed: 0.8          # m/s
  transit_speed: 0.8      # rad/s at most, when unfolding, parking or moving to a path's start
  lead: 0.35              # rad from the measured position
  margin: 0.1             # rad inside the mechanical travel
  largest_payload: 0.2    # kg: exploration allows for its sag, and adaptation corrects no more
  table: -0.0024          # m, the height of the table's surface
  table_clearance: 0.02   # m above the table. Lower it for a task that goes down to the table
  clearance: 0.005        # m from the arm itself and from keep-out boxes
  workspace: {low: [0.05, -0.45, -0.1], high: [0.55, 0.45, 0.55]}   # for the tip
  keep_out: []            # boxes, written as the workspace is, that no part of the arm may enter
  wrist_camera: true      # whether to leave room for one

poses:
  rest: [0, -1.81, 1.68, 1.25, 0, 0]    # where to park an arm that was found in the air
  ready: [0, -0.6, 0.3, 0.5, 0, 0]      # where unfolding ends. The gripper stays as it is

servo:            # A model holds only for the settings that it was logged under.
  p: 16                   # register values, as LeRobot sets them
  i: 0
  d: 32
  acceleration: 254       # × 0.153 rad/s²
  speed: 2.5              # rad/s: the servo's own cap, behind the guard's
  torque: 1.7             # N·m at stall; the gripper gets at most half duty

response:         # What the guard and the contact detector expect of a joint.
  stiffness: 6.0          # N·m/rad. The plant replaces it with the figure for its supply
  damping: 0.6            # N·m·s/rad. Over the stiffness, it is the lag

exploration:
  speed: 1.6              # rad/s
  tip: {low: [0.12, -0.35, 0.08], high: [0.5, 0.35, 0.48]}
  zero_error: 0.0873      # rad by which each joint's zero may be off

model: {kind: servo}
validation: {horizon: 1.0, context: 0.5, stride: 5}   # s ahead; s before; frames between starts
# `horizon` is in s. `noise` is a share of the widest range, drawn at `knots` points in time.
planner: {goal: sines, horizon: 0.2, samples: 128, knots: 6, noise: 0.03}

# From `wm fit-twin` on recordings of a real arm: isaac-sim2real/sage (Apache-2.0).
twin:
  supply: 7.4             # V; above 9 it has the 12 V motors
  strength: 1.5           # times the motor's own torque
  payload: 0              # kg
  friction: 2.32          # times the motor's own
  stiction: 0.23          # more at rest, as a share
  load_friction: 0.235    # share of the motor's torque
  weight_friction: 0.63   # share of the torque that the joint carries
  damping: 1.49           # times the motor's own
  armature: 0.155         # times the motor's own
  backlash: 0.0102        # rad
  dead_zone: 2.19         # ticks
  latency: 0              # s

# In the zero pose. Dimensions and masses: TheRobotStudio/SO-ARM100 (Apache-2.0).
# Spheres are [x, y, z, radius], and cover their link.
geometry:
  tip: [0.39136, -0.00001, 0.22647]
  base: [[-0.005, 0.025, 0.032, 0.043], [-0.005, -0.025, 0.032, 0.043], [0.04, 0.025, 0.032, 0.043], [0.04, -0.025, 0.032, 0.043]]
  camera:         # A ring around the hand, since mounts and roll zeros differ.
    - [0.33, 0.045, 0.234, 0.035]
    - [0.33, -0.045, 0.234, 0.035]
    - [0.33, 0, 0.279, 0.035]
    - [0.33, 0, 0.189, 0.035]
  links:
    shoulder_pan:
      {origin: [0.038835, 0, 0.0624], axis: [0, 0, -1], mass: 0.1, centre: [0.0696, 0, 0.08767],
       spheres: [[0.058, 0, 0.065, 0.04], [0.058, 0, 0.1, 0.04]]}
    shoulder_lift:
      {origin: [0.069234, 0, 0.1166], axis: [0, 1, 0], mass: 0.103, centre: [0.07762, 0.00013, 0.20645],
       spheres: [[0.069, 0, 0.14, 0.034], [0.069, 0, 0.18, 0.034], [0.08, 0, 0.222, 0.038]]}
    elbow_flex:
      {origin: [0.097234, 0, 0.22917], axis: [0, 1, 0], mass: 0.104, centre: [0.1953, 0, 0.23241],
       spheres: [[0.11, 0, 0.232, 0.033], [0.15, 0, 0.232, 0.033], [0.19, 0, 0.232, 0.033], [0.228, 0, 0.234, 0.033]]}
    wrist_flex:
      {origin: [0.232134, 0, 0.23437], axis: [0, 1, 0], mass: 0.079, centre: [0.27075, 0.00984, 0.23447],
       spheres: [[0.272, 0, 0.235, 0.034]]}
    wrist_roll:
      {origin: [0.293234, -0.000178, 0.23437], axis: [-1, 0, 0], mass: 0.087, centre: [0.31842, 0.00006, 0.2346],
       spheres: [[0.315, 0, 0.234, 0.037], [0.352, 0, 0.22, 0.018], [0.372, 0, 0.221, 0.012], [0.388, 0, 0.222, 0.01]]}
    gripper:
      {origin: [0.316634, 0.017617, 0.255461], axis: [0, -0.99882, -0.04866], mass: 0.012, centre: [0.34666, -0.00156, 0.25295],
       spheres: [[0.352, 0, 0.25, 0.018], [0.372, 0, 0.248, 0.012], [0.388, 0, 0.247, 0.01]]}

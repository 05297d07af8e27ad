# A 1 kg pendulum on a 0.5 m rod, too weak to lift itself. θ = 0 hangs down.
name: pendulum
robot: pendulum
period: 0.05      # s
delay: 0          # periods, with --fast. The nodes always have one
tolerance: 0.02   # rad of RMS error, up to which a prediction is trusted

observations:
  theta: {wraps: true}
  theta_dot: {unit: rad/s, rate_of: theta}

actions:
  torque: {unit: N·m, range: [-2, 2]}

exploration: {steps: 50, hold: 2}   # periods an episode; periods for which each action is held
model: {kind: sparse, degree: 6}
validation: {horizon: 5.0, stride: 5}   # s ahead; frames between starts
# `horizon` is in s. `noise` is a share of the action's range, drawn at `knots` points in time.
planner: {goal: swing_up, horizon: 0.9, samples: 100, knots: 7, noise: 1.5}

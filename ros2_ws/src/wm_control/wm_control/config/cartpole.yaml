# Gymnasium's CartPole-v1, with the velocities hidden.
name: cartpole
robot: cartpole
period: 0.02      # s
delay: 0          # periods, with --fast. The nodes always have one
tolerance: 0.02   # rad of RMS error, up to which a prediction is trusted

observations:
  x: {unit: m, fails_beyond: 2.4, scored: false, affects_dynamics: false}
  theta: {fails_beyond: 0.2095}

actions:
  push: {unit: 10 N, choices: [-1, 1]}

exploration: {steps: 500}   # periods an episode
# Training keeps the shortest history, up to this many frames, that predicts as well as any.
model: {kind: sparse, degree: 5, history: 24}
validation: {horizon: 2.0, context: 0.14, stride: 5}   # s ahead; s before; frames between starts
planner: {goal: balance, horizon: 0.36, samples: 100}

twin:
  noise: 0        # the sensors' standard deviation, in m and in rad

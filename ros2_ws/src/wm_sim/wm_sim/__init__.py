"""MuJoCo twins of the SO-101, a pendulum and CartPole, and an emulator of the arm's servo bus."""

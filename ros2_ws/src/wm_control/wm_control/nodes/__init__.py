"""Thin ROS 2 adapters. Nothing else imports rclpy."""

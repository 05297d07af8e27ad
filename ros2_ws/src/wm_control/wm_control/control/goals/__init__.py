"""Goals: what a plan costs."""

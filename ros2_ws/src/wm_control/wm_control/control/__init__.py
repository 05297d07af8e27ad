"""Goals, optimisers, the controller and the explorer."""

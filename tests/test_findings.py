"""What fuzzing found, each as the smallest input of its kind."""

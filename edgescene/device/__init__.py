"""What runs on the device: the live loop, recording, and the checks of `doctor` and `bench`."""

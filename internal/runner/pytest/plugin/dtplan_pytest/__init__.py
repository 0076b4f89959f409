"""What dtplan runs inside pytest. It needs only the standard library, Python 3.6 and pytest 4.6."""

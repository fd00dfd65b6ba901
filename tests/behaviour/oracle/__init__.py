"""An interpreter of LLVM's text that knows poison and undefined behaviour.

It is written from LLVM's language reference and shares no code with combench, so that the two
cannot share a mistake. `test_oracle.py` holds it to real LLVM.
"""

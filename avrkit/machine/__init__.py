"""What every target provides, in terms that name no processor: a chip, a program, calls, events."""

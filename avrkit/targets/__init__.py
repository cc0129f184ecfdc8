"""The processors. Each owns all the steps from source to events."""

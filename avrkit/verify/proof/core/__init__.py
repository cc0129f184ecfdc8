"""All that a proof trusts. Nothing in here searches, and nothing outside can add a fact."""

"""IBM's Java client as the judge. scripts/test-ibm-client runs these tests."""

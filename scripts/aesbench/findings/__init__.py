"""What the rows say: rankings, baselines, break-even points and trends."""

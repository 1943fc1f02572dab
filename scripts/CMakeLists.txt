aesbench_pytest(analysis aesbench LABELS slow)

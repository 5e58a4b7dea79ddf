"""tfidf_cy plugins for log lines. Each has its own module, so that it is imported alone."""

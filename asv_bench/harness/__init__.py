"""What the scripts need to time tfidf_cy beside other libraries. asv uses none of it."""

"""A school's own stories and recordings: decoding their files, and the stored library."""

"""A class on one server: who is in it, what each may use, and what the teacher decides."""

"""Only the participant's turns, for a corpus that was recorded with an interviewer."""

"""What passes between the stages, and the results. Data only: no reading, judging or wording."""

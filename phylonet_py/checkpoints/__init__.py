"""The record of finished tasks, from which a job goes on."""

"""Who gets which worker when, and the texts and runs that the workers' jobs are about."""

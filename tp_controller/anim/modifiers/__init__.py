"""What changes a pose after its clips are blended."""

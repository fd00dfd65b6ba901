"""Where modules come from: recipes, users' files and builds, the cache and the stages."""

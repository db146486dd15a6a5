"""The SQL stage: models that turn the ranks' counts into the store's tables, and checks that guard publication."""

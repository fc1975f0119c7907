"""Statistical tests. Arrays go in and frozen records come out; nothing here prints or plots."""

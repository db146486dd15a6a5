"""CSV, Parquet, Arrow and workbooks."""

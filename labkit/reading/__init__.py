"""Read what people and models write: tables, dates, numbers and answers."""

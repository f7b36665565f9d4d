"""What the data is: its schema, its labels, pools of partners, and files."""

"""Working, episodic, semantic, procedural and intentional memory."""

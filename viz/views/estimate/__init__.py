"""The Estimate page: a laboratory for the component-wise information gradient."""

"""Sign-in for a team, through Streamlit's own OpenID Connect login."""

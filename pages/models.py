from components.models import model_table, probe_panel
from components.shared import state

session = state.session()
model_table.draw(session)
probe_panel.draw(session)

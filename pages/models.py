from components import model_table, probe_panel, state

session = state.session()
model_table.draw(session)
probe_panel.draw(session)

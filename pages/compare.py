from components.compare import results, setup
from components.shared import state

session = state.session()
setup.draw(session)
results.draw(session)

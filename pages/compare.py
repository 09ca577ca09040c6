from components import compare_results, compare_setup, state

session = state.session()
compare_setup.draw(session)
compare_results.draw(session)

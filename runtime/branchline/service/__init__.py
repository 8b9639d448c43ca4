"""The one service layer, which the command line, the app and programs all call."""
